from tests.rig.writing import cases, dictated


@cases("""
    We shipped one thousand two hundred and fifty orders from three sites. => We shipped 1,250 orders from three sites.
    It was one thousand, two hundred and fifty. => It was 1,250.
    About a hundred and five came, of two million. => About 105 came, of 2 million.
    It is two million three hundred thousand. => It is 2,300,000.
    Between one hundred and two hundred came. => Between 100 and 200 came.
    Between five hundred and one thousand came. => Between 500 and 1,000 came.
    Between sixty and seventy came. => Between 60 and 70 came.
    Set it to zero point seven five. => Set it to 0.75.
    Temperature thirty-seven point two. => Temperature 37.2.
    We raised two point five million dollars. => We raised $2.5 million.
    It is five hundred and eighty four dollars and twenty cents. => It is $584.20.
    It is $584 and 20 cents. => It is $584.20.
    It is five dollars twenty. => It is $5.20.
    Pay twenty Euros and five minutes later go. => Pay €20 and five minutes later go.
    It costs five pounds, and weighs ten pounds. => It costs £5, and weighs 10 pounds.
    It rose by fifteen percent, then one percent. => It rose by 15%, then 1%.
    Give lorazepam point five milligrams PRN. => Give lorazepam 0.5 mg PRN.
    Give lorazepam.5 milligrams P R N. => Give lorazepam 0.5 mg PRN.
    Give .25mg B ID. => Give 0.25 mg BID.
    Give lorazepam point. |+ Five milligrams. => Give lorazepam 0.5 mg.
    Give two hundred. |+ Fifty milligrams. => Give 250 mg.
    Give two and a half milliliters. => Give 2.5 mL.
    Give five to ten milligrams per kilogram. => Give 5 to 10 mg/kg.
    Give seventy-five micrograms and eight units. => Give 75 mcg and 8 units.
    Take a fifty-milligram tablet. => Take a 50 mg tablet.
    Blood pressure one forty two over eighty-eight, heart rate one ten. => Blood pressure 142/88, heart rate 110.
    It was 142 over 88 today. => It was 142/88 today.
    A sixty seven year old man with type two diabetes. => A 67-year-old man with type 2 diabetes.
    A sixty seven-year-old man. => A 67-year-old man.
    See page three in room two fourteen. => See page 3 in room 214.
    Call at three thirty P M? => Call at 3:30 p.m.?
    Call at 3.30pm. We wait. => Call at 3:30 p.m. We wait.
    Call at 3 30 p.m. today. => Call at 3:30 p.m. today.
    Come at nine oh five AM, or 10 am. => Come at 9:05 a.m., or 10 a.m.
    The train leaves at seven forty five from here. => The train leaves at 7:45 from here.
    Signed on march fourth, twenty twenty six. => Signed on March 4, 2026.
    Signed on the twenty first of May. => Signed on the 21st of May.
    Due May thirty first. => Due May 31.
    Born in nineteen eighty four, wed in two thousand and five. => Born in 1984, wed in 2005.
    Since March twenty twenty six. => Since March 2026.
    Call four one five, five five five, zero one three two. => Call 415-555-0132.
    Call four one five. |+ Five five five. |+ Oh one three two. => Call 415-555-0132.
    It is five five five zero one two three. => It is 555-0123.
    The zip code is 3, 4, 2, 8, 9. => The zip code is 34289.
    Portland. Three, four, two eight nine. => Portland. 34289.
    At three PM? | We wait. => At 3 p.m.? We wait.
    The PIN is double seven one one. => The PIN is 7711.
    Number one send it new line number two book it. => 1. Send it⏎2. Book it.
    To do. | New line. | Number one, call Ann. => To do.⏎1. Call Ann.
    To do new line bullet point call Ann. => To do⏎- Call Ann.
    Write to John dot Smith at example dot com today. => Write to john.smith@example.com today.
    Write to John.smith at example.com. => Write to john.smith@example.com.
    My email is anna at example dot co dot uk. => My email is anna@example.co.uk.
    The details are at example.com slash Pricing. => The details are at example.com/pricing.
    See W W W dot example dot org slash about dash us. => See www.example.org/about-us.
    Open H T T P S colon slash slash example dot com. => Open https://example.com.
    Open source slash utils dot pie and read me dot M D. => Open source/utils.py and readme.md.
    Look in slash etc slash hosts. => Look in /etc/hosts.
    Run cd slash home slash anna. => Run cd /home/anna.
    Lower max underscore retries and use dash dash no dash verify. => Lower max_retries and use --no-verify.
    Run git commit dash m. => Run git commit -m.
    Call os dot path dot join. => Call os.path.join.
    Get version one point two point three. => Get version 1.2.3.
    Open localhost colon 8080. => Open localhost:8080.
    The budget is 250 thousand dollars. => The budget is $250,000.
    Give 5 thousand units, or one point five thousand. => Give 5,000 units, or 1.5 thousand.
    Give zero point. | Five milligrams. => Give 0.5 mg.
    Give lorazepam 2. |+ .5 milligrams. => Give lorazepam 2.5 mg.
    Give point five to one milligram. => Give 0.5 to 1 mg.
    Temperature is one oh one point four, sodium one thirty eight point five. => Temperature is 101.4, sodium 138.5.
    Give oh point five milligrams. => Give 0.5 mg.
    Give lorazepam.5 mg/kg, or clonazepam.25 twice daily. => Give lorazepam 0.5 mg/kg, or clonazepam 0.25 twice daily.
    Give 200. |+ 50 milligrams. => Give 200 50 mg.
    Give 1 milligram. No wait, point five. => Give 0.5 mg.
    The creatinine is point nine. => The creatinine is 0.9.
    Ping one ninety two dot one sixty eight dot one dot one. => Ping 192.168.1.1.
    It measures two by three centimeters. => It measures 2 by 3 cm.
    Check vitamin B twelve and A one C. => Check vitamin B12 and A1C.
    Number one, stop aspirin. Number two, start heparin. => 1. Stop aspirin. 2. Start heparin.
    Number one, stop aspirin. | Number two, start heparin. => 1. Stop aspirin. 2. Start heparin.
    Open tilde slash dot config slash saykey and the dot env file. => Open ~/.config/saykey and the .env file.
    Type slash help now. => Type /help now.
    Her last visit was in May, => Her last visit was in May.
    [en-GB]
    My favorite color costs five pounds fifty. => My favourite colour costs £5.50.
    Open color.py and write to anna@theater.org.
    A refund of 40 pounds, for two pounds of tea. => A refund of £40, for 2 pounds of tea.
    We saw Pearl Harbor in color. => We saw Pearl Harbor in colour.
    [fr]
    Il y a mille deux cent cinquante commandes. => Il y a 1 250 commandes.
    Cela fait cinq cent quatre-vingt-quatre euros vingt. => Cela fait 584,20 €.
    Plus quinze pour cent, puis 3%. => Plus 15 %, puis 3 %.
    Prenez zéro virgule cinq milligramme. => Prenez 0,5 mg.
    Prenez un virgule vingt-cinq milligramme. => Prenez 1,25 mg.
    Le premier mars deux mille vingt-six à quinze heures trente. => Le 1er mars 2026 à 15 h 30.
    Il part à 15h30, ou à neuf heures. => Il part à 15 h 30, ou à 9 h.
    Appelez le zéro six, douze, trente-quatre, cinquante-six, soixante-dix-huit. => Appelez le 06 12 34 56 78.
    Écrivez à jean point dupont arobase exemple point fr. => Écrivez à jean.dupont@exemple.fr.
    La tension est à quatorze sur neuf. => La tension est à 14/9.
    Il coûte 45$. => Il coûte 45 $.
    Vers 09h30 heure locale. => Vers 9 h 30 heure locale.
    Appelez le 06-12-34-56-78. => Appelez le 06 12 34 56 78.
    [es]
    Son doce mil quinientos pedidos. => Son 12.500 pedidos.
    Son quinientos ochenta y cuatro euros con veinte céntimos. => Son 584,20 €.
    Subió un quince por ciento. => Subió un 15 %.
    Toma cero coma cinco miligramos. => Toma 0,5 mg.
    El cuatro de marzo de dos mil veintiséis a las tres treinta. => El 4 de marzo de 2026 a las 3:30.
    Escribe a ventas arroba ejemplo punto com para pedirlo. => Escribe a ventas@ejemplo.com para pedirlo.
    Tome 80 y 5 miligramos. => Tome 80 y 5 mg.
    Son 20 mil pesos. => Son 20.000 pesos.
    Tome cero, coma, cinco miligramos. => Tome 0,5 mg.
    Cuesta doce con cincuenta euros. => Cuesta 12,50 €.
    Va del cinco al diez por ciento. => Va del 5 al 10 %.
    Abrimos entre las nueve y diez. => Abrimos entre las 9 y 10.
    [es-MX]
    Pesa dos punto cinco kilogramos, no 0,5 gramos. => Pesa 2.5 kg, no 0.5 g.
    [de]
    Es sind fünfhundertvierundachtzig Euro zwanzig. => Es sind 584,20 €.
    Sie nimmt null Komma fünf Milligramm. => Sie nimmt 0,5 mg.
    Am vierten März zweitausendsechsundzwanzig um fünfzehn Uhr dreißig. => Am 4. März 2026 um 15:30 Uhr.
    Er fährt um 15.30 Uhr ab, oder um drei Uhr. => Er fährt um 15:30 Uhr ab, oder um 3 Uhr.
    Schreib an anna Punkt weber at beispiel Punkt de. => Schreib an anna.weber@beispiel.de.
    Ramipril fünf Milligramm eins null eins. => Ramipril 5 mg 1-0-1.
    Zimmer zwei null drei. => Zimmer 203.
    Gib zweieinhalb Milligramm. => Gib 2,5 mg.
    [de-CH]
    Die große Straße hat 12.500 Fenster. => Die grosse Strasse hat 12’500 Fenster.
""")
def test_written_forms(language, heard, written):
    assert dictated(heard, language) == written


@cases("""
    One of them said that no one had called.
    Give me a second, or two.
    Tens of them had the red ones, and zeros.
    A thousand thanks, and a few hundred dollars.
    Take two fifty milligram tablets.
    Give two to three hundred milligrams.
    It took twelve and a half hours.
    At this point five milligrams will do.
    Take 5 mg. Point two is about sleep.
    Go from point one to point two.
    It is a fifty fifty chance, twenty four seven.
    We had twenty one-on-one meetings.
    It is a thirty second break.
    Give twenty first, then rest.
    You may first ask, and then we march.
    In May two people left.
    Which one am I?
    Testing one two three.
    The scores were 3, 4, 2, 8, 9.
    The pH is at 7.45 now.
    We spent 200 over 30 days.
    We watched Ocean's Eleven.
    Type three words.
    It is our number one priority.
    Number one is the best.
    The details are at example.com.
    I work at example.com.
    The dot com bubble burst on the dot.
    She wore a polka dot dress.
    We may slash prices, and shops slash costs.
    The results underscore the need.
    Add a dash of salt.
    We raised a quarter million dollars.
    Give lorazepam point, five milligrams.
    Let's meet at ten to five.
    It was in the nineteen nineties.
    Many early dot com companies failed.
    The cells are 10 um across.
    When we got to the station,
    That is the million dollar question.
    The number of falls per month was 2, 0, 1.
    Account balances were 250, 300, 1200.
    Give zero point five two times a day.
    Take metformin five hundred two times a day.
    In phase two fifty patients came.
    Airlines slash fares in winter.
    We have 5G and version 1.2.3.
    [fr]
    Mille mercis pour un livre neuf.
    Prenez deux virgule trois virgule quatre.
    Donner un gramme cinq par jour.
    Il mesure un mètre quatre-vingts.
    Il a attendu deux heures à une heure tardive.
    [es]
    Mil gracias, uno de ellos vino.
    Tome dos con cinco miligramos.
    Toma un metro a las tres y media.
    [de]
    Tausend Dank, gib auf einen Hund acht.
    Geben Sie Komma fünf Milligramm.
    Gib Digoxin Komma 125 mg.
    Wir achten auf die erste Zeile.
""")
def test_what_could_be_read_two_ways_stays_as_said(language, heard, written):
    assert dictated(heard, language) == written
